"""The Thurstonian model's full posterior, by Markov chain Monte Carlo."""
