# The stack of `lab run --stack docker`. For each run the lab names a new project, and adds the commands,
# secrets and images that lab.toml gives. See docs/docker.md.
services:
  postgres:
    image: postgres:18.1-bookworm
    command: [postgres, -c, fsync=off, -c, synchronous_commit=off, -c, full_page_writes=off, -c, max_connections=300]
    environment:
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C # sorts text as a native stack does
    volumes: [database:/var/lib/postgresql]
    networks: [inside]
    healthcheck:
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, postgres]
      interval: 1s
      retries: 120

  migrate: &service
    image: lukre-lab-service # built from docker/service.Dockerfile, unless lab.toml names an image
    networks: [inside]
    depends_on:
      postgres: {condition: service_healthy}

  service: *service

  # The only way in or out: it carries the lab's connections to PostgreSQL and Hermes, and Hermes' to the relay.
  gate:
    image: python:3.11.14-slim-bookworm
    command: [python, -I, /gate.py]
    user: "65534"
    networks: [inside, edge]
    ports: ["127.0.0.1::5432", "127.0.0.1::8642", "127.0.0.1::7000"]
    depends_on: [service]
    healthcheck: # of the service too, whose own image may hold nothing that can ask
      test: [CMD, python, -I, -S, /gate.py, check]
      interval: 2s
      retries: 60

  hermes:
    image: nousresearch/hermes-agent:v2026.7.20
    command: [gateway, run]
    network_mode: service:service # it finds the service on loopback, as in production
    volumes: [hermes:/opt/data]
    depends_on:
      gate: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - /opt/hermes/.venv/bin/python
        - -c
        - import urllib.request as web; web.urlopen("http://127.0.0.1:8642/health")
      interval: 15s
      start_period: 120s

networks:
  inside: {internal: true} # no route to the internet, whatever a terminal tool tries
  edge: {}

volumes:
  database:
  hermes:
