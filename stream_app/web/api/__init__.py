"""The HTTP API. Ids travel in the query string, because browsers rewrite a path that holds `.` or `..`."""
