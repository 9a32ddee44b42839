FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
# In mainland China, build with --build-arg GOPROXY=https://goproxy.cn. go.sum verifies what a mirror sends.
ARG GOPROXY
RUN go mod download
COPY cmd cmd
COPY internal internal
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /xhs-mcp ./cmd/xhs-mcp

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium fonts-noto-cjk fonts-noto-color-emoji tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 xhs \
    && install -d -o xhs -g xhs -m 700 /data
# Chromium's own sandbox needs namespaces, which Docker denies to a container
# without extra privileges. The container is the boundary instead.
RUN echo 'CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"' > /etc/chromium.d/no-sandbox
COPY --from=build /xhs-mcp /usr/local/bin/xhs-mcp
COPY LICENSE NOTICES.md /usr/share/doc/xhs-mcp/

USER 10001:10001
# On this address the server refuses to start without XHS_TOKEN.
ENV XHS_HOME=/data XHS_HOST=0.0.0.0
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=1m --timeout=15s --start-period=10s CMD ["xhs-mcp", "check"]
# The daemon and its browser outlive whoever starts them, so something must reap them.
ENTRYPOINT ["tini", "--", "xhs-mcp"]
CMD ["mcp", "--mode", "http"]
