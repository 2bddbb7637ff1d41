# Two nodes behind nginx, sharing PostgreSQL and Redis. From the repository's root:
#   docker compose --env-file .env -f deploy/compose.yml up --build
# It needs .env with SECRET_KEY and POSTGRES_PASSWORD (letters and digits), and deploy/tls/{certificate,key}.pem.
name: pii-gateway

x-gateway: &gateway
  build: {context: .., dockerfile: deploy/Dockerfile}
  env_file: ../.env
  environment:
    SECRET_KEY: ${SECRET_KEY:?every node needs the same SECRET_KEY}
    DATABASE_URL: postgres://gateway:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}@postgres/gateway
    REDIS_URL: redis://redis
    GATEWAY_DATA_DIR: /data
    GATEWAY_BEHIND_TLS_PROXY: "true"
    GATEWAY_TRUSTED_PROXIES: 172.29.0.0/24
  networks: [front, back]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: {core: 0}
  # The same for both, so that raw values are never swapped to disk.
  mem_limit: 1g
  memswap_limit: 1g
  stop_grace_period: 45s
  restart: unless-stopped

services:
  gateway-1: *gateway
  gateway-2: *gateway

  nginx:
    image: nginx:stable
    ports: ["8443:8443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    networks: [front]
    depends_on: [gateway-1, gateway-2]
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: gateway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    networks: [back]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gateway]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    networks: [back]
    restart: unless-stopped

networks:
  front:
    ipam:
      config: [{subnet: 172.29.0.0/24}]
  back:
    internal: true

volumes:
  database:
