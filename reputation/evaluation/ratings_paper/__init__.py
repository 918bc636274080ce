"""The experiments of Medo and Wakeling (2010), and whether their claims hold."""
