# Parley on PostgreSQL, published on 127.0.0.1:8080 for a proxy on the host.
name: parley

services:
  parley:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      PARLEY_DATABASE: postgres://parley@postgres/parley?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
      PARLEY_PUBLIC_URL: ${PARLEY_PUBLIC_URL:-http://127.0.0.1:8080}
      # Connections from the host come from the network's gateway.
      PARLEY_TRUSTED_PROXY: 172.29.87.1
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      # The deployment secret and the admin key. The database opens with no other secret.
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 45s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 65536

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: parley
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, since the image's first start answers on its socket before it is ready.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, parley]
      interval: 5s
      retries: 12
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.87.0/24
          gateway: 172.29.87.1

volumes:
  data:
  postgres:
