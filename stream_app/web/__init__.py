"""The read-only web server: an API and a dashboard, both from Redis alone."""
