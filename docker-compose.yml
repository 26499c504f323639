# Put POSTGRES_PASSWORD, REDIS_PASSWORD and ATTRACTORY_TOKEN in .env; see docs/server.md.
name: attractory

x-attractory: &attractory
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  env_file:
    - path: settings.env
      required: false
  volumes: [files:/data]

x-connections: &connections
  ATTRACTORY_DATABASE_URL: postgresql://attractory:${POSTGRES_PASSWORD:?choose one in .env}@postgres/attractory
  ATTRACTORY_BROKER_URL: redis://:${REDIS_PASSWORD:?choose one in .env}@redis/0

x-migrated: &migrated
  migrate: { condition: service_completed_successfully }
  redis: { condition: service_healthy }

services:
  api:
    <<: *attractory
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *connections
      ATTRACTORY_TOKEN: ${ATTRACTORY_TOKEN:?choose one in .env}
    ports: ["${ATTRACTORY_LISTEN:-127.0.0.1:8000}:8000"]
    depends_on: *migrated
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *attractory
    command: [worker]
    environment: *connections
    depends_on: *migrated
    healthcheck:
      test: [CMD, attractory, worker, --check]
      interval: 60s
      start_period: 60s

  migrate:
    <<: *attractory
    command: [migrate]
    environment: *connections
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:18
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: attractory
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one in .env}
    volumes: [database:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, attractory]
      interval: 5s
      retries: 20

  # Redis only wakes workers, so it keeps nothing on disk.
  redis:
    image: redis:8
    user: redis
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?choose one in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?choose one in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  database:
  files:
