"""The parts that the agents in `stream_app.app` work with, in a folder for each stage."""
