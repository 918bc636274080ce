worker: reputation worker
web: REPUTATION_HTTP_PORT=${REPUTATION_HTTP_PORT:-$PORT} reputation web
