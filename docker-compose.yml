# One machine, with every port published on loopback only. It needs a token for the web server:
#   REPUTATION_HTTP_TOKEN=$(openssl rand -hex 16) docker compose up

x-app: &app
  build: .
  restart: unless-stopped
  depends_on:
    kafka: { condition: service_healthy }
    redis: { condition: service_healthy }

x-servers: &servers
  REPUTATION_KAFKA: kafka:19092
  REPUTATION_REDIS: redis://redis:6379

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: ["CMD", "/opt/kafka/bin/kafka-broker-api-versions.sh", "--bootstrap-server", "kafka:19092"]
      interval: 10s
      timeout: 15s
      retries: 12

  redis:
    image: redis:8
    restart: unless-stopped
    command: ["redis-server", "--appendonly", "yes", "--maxmemory-policy", "noeviction"]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: ["CMD", "redis-cli", "-e", "ping"]
      interval: 5s
      retries: 24

  worker:
    <<: *app
    command: ["worker"]
    ports: ["127.0.0.1:9464:9464"]
    environment:
      <<: *servers
      REPUTATION_DEFAULT_SCALE: ${REPUTATION_DEFAULT_SCALE:-}
      REPUTATION_METRICS_HOST: 0.0.0.0
      REPUTATION_METRICS_PORT: 9464
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"]
      interval: 10s
      start_period: 2m

  web:
    <<: *app
    command: ["web"]
    ports: ["127.0.0.1:8080:8080"]
    environment:
      <<: *servers
      # Inside a container it must listen beyond loopback, and without a token it refuses to.
      REPUTATION_HTTP_HOST: 0.0.0.0
      REPUTATION_HTTP_TOKEN: ${REPUTATION_HTTP_TOKEN:-}
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]
      interval: 10s

volumes:
  kafka:
  redis:
