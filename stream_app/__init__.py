"""The stream: Faust agents, the client, the web server, the local stack and the command line."""
