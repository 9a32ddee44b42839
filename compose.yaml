services:
  xhs-mcp:
    build:
      context: .
      args:
        GOPROXY: ${GOPROXY:-}
    # Chromium refuses a profile that was left locked under another host name.
    hostname: xhs-mcp
    environment:
      XHS_TOKEN: ${XHS_TOKEN:?put XHS_TOKEN=<a long random string> in .env}
      # The names by which other containers reach this one.
      XHS_ALLOW_HOST: xhs-mcp,host.docker.internal
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    # Time to answer running calls and for the browser to save the login.
    stop_grace_period: 90s

volumes:
  data:
