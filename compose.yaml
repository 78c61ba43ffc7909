# Put POSTGRES_PASSWORD in .env, then: docker compose up --build
# The dashboard is at http://127.0.0.1:3000. FLAKEPROOF_CONFIG names your own config file.
name: flakeproof

x-flakeproof: &flakeproof
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  configs:
    - source: flakeproof
      target: /etc/flakeproof/flakeproof.yaml
  environment:
    DATABASE_URL: postgres://flakeproof@postgres/flakeproof?sslmode=disable # The network is Compose's own.
    # Apart from the URL, where some characters would need escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, for example in .env}
    FLAKEPROOF_CONFIG: /etc/flakeproof/flakeproof.yaml
    FLAKEPROOF_TOKEN:
    FLAKEPROOF_WEBHOOK_SECRET:
    FLAKEPROOF_SLACK_WEBHOOK:
    GITHUB_TOKEN:
    FLAKEPROOF_GITHUB_APP:
    FLAKEPROOF_GITHUB_APP_ID:
    FLAKEPROOF_GITHUB_INSTALLATION_ID:
    # A path inside the container: mount the key as the config is mounted above.
    FLAKEPROOF_GITHUB_APP_KEY_FILE:
  depends_on:
    postgres:
      condition: service_healthy

services:
  server:
    <<: *flakeproof
    ports: ["127.0.0.1:3000:3000"]

  worker:
    <<: *flakeproof
    command: [worker]
    # The image's check asks for a page, and a worker serves none.
    healthcheck:
      disable: true

  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: flakeproof
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which stays closed while the image sets up a new database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=flakeproof]
      interval: 5s
      retries: 12

configs:
  flakeproof:
    file: ${FLAKEPROOF_CONFIG:-./deploy/kubernetes/flakeproof.yaml}

volumes:
  postgres:
