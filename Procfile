worker: reputation worker
web: reputation web
