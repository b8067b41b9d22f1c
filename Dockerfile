# The agent and the plugin, without the trainer. UNTRIED: this file has not been through a Docker engine.
#   docker build -t forewarn .

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make install PREFIX=/usr/local DESTDIR=/out

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
# It listens on loopback, as a sidecar should. Mount your own file over this one for anything else.
COPY packaging/forewarn.yaml /etc/forewarn/forewarn.yaml
RUN useradd --uid 10001 --user-group --home-dir /var/lib/forewarn --no-create-home --shell /bin/false forewarn \
 && install -d -o forewarn -g forewarn /var/lib/forewarn /var/log/forewarn
USER 10001:10001
VOLUME ["/var/lib/forewarn", "/var/log/forewarn"]
ENTRYPOINT ["forewarn"]
CMD ["agent", "--config", "/etc/forewarn/forewarn.yaml"]
