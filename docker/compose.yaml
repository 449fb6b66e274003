# kerf, with the profiles tls, monitoring and bots. Settings go in .env: see env.example.
name: kerf

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # Unlike the default one, it rotates.

x-kerf-image: &kerf-image
  image: kerf
  pull_policy: never # It is built or loaded here. A registry's "kerf" would be a stranger's.
  read_only: true

# Ports are published on IPv4 alone: Docker would show all IPv6 players as one address, with one share of
# each limit.
services:
  kerf:
    <<: [*service, *kerf-image]
    build:
      context: ..
      dockerfile: docker/Dockerfile
    env_file:
      - path: .env
        required: false
    environment:
      KERF_LISTEN: 0.0.0.0:7777
      KERF_DATA_DIR: /data
      KERF_ADMIN_LISTEN: 0.0.0.0:7778 # For Prometheus. It is not published.
      # Docker would restart a retired server that exited. `restart: on-failure` would not, but neither would it
      # start the server after a reboot.
      KERF_AFTER_DRAIN: idle
      KERF_PUBLIC_ADDRESS: ${KERF_PUBLIC_ADDRESS:-${KERF_DOMAIN:-127.0.0.1}:${KERF_PORT:-7777}}
      # Caddy and the bots alone. The subnet also holds the gateway, which strangers can appear to be.
      KERF_TRUSTED_PROXIES: ${KERF_SUBNET:-172.30.77}.2,${KERF_TRUSTED_PROXIES:-}
      KERF_EXEMPT: ${KERF_SUBNET:-172.30.77}.3,${KERF_EXEMPT:-}
    ports:
      - 0.0.0.0:${KERF_PORT:-7777}:7777/udp
      - ${KERF_HTTP_BIND:-127.0.0.1}:${KERF_PORT:-7777}:7777/tcp
    volumes:
      - data:/data
    # The server ends its own drain, after KERF_DRAIN_SECONDS. This must only be longer.
    stop_grace_period: 15m

  caddy:
    <<: *service
    profiles: [tls]
    image: docker.io/library/caddy:2
    read_only: true
    cap_add: [NET_BIND_SERVICE]
    environment:
      KERF_DOMAIN: ${KERF_DOMAIN:-localhost}
    networks:
      default:
        ipv4_address: ${KERF_SUBNET:-172.30.77}.2
    ports:
      - 0.0.0.0:80:80/tcp
      - 0.0.0.0:443:443/tcp
      - 0.0.0.0:443:443/udp
    volumes:
      - ./caddy:/etc/caddy:ro
      - certificates:/data
    tmpfs: [/config]

  prometheus:
    <<: *service
    profiles: [monitoring]
    image: docker.io/prom/prometheus:v3.5.0
    read_only: true
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --storage.tsdb.retention.size=1GB
    ports:
      - 127.0.0.1:9090:9090/tcp
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - metrics:/prometheus

  # It only shows the dashboard: it has no accounts, and keeps nothing.
  grafana:
    <<: *service
    profiles: [monitoring]
    image: docker.io/grafana/grafana:12.3.7
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/kerf.json
    ports:
      - 127.0.0.1:3000:3000/tcp
    volumes:
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/kerf.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/kerf.yml:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro

  bots:
    <<: [*service, *kerf-image]
    profiles: [bots]
    entrypoint: [kerf-sim]
    # By WebSocket, since the UDP address in a token is for those outside.
    command:
      - --server=http://kerf:7777
      - --transport=websocket
      - --arena=${KERF_BOT_ARENA:-frenzy}
      - --clients=${KERF_BOTS:-4}
      - --duration=0
    depends_on:
      kerf:
        condition: service_healthy
    healthcheck:
      disable: true
    networks:
      default:
        ipv4_address: ${KERF_SUBNET:-172.30.77}.3
    tmpfs: [/data]

networks:
  default:
    ipam:
      config:
        - subnet: ${KERF_SUBNET:-172.30.77}.0/24
          gateway: ${KERF_SUBNET:-172.30.77}.1
          ip_range: ${KERF_SUBNET:-172.30.77}.128/25 # The other services never get a trusted address.

volumes:
  data:
  certificates:
  metrics:
