"""Publishing: from the boards in memory to the live and scores topics, and the scoreboard in Redis."""
