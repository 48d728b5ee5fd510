# From the root of a clone: docker build -f deploy/Dockerfile -t parley .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# With .git, from which the binary learns its version.
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /image/usr/bin/parley ./cmd/parley \
 && install -D -m 644 -t /image/etc/ssl/certs /etc/ssl/certs/ca-certificates.crt \
 && install -D -m 644 -t /image/usr/share/doc/parley LICENSE NOTICE \
 && go run ./release -licences >/image/usr/share/doc/parley/THIRD-PARTY-LICENSES \
 && install -d -m 1777 /image/tmp \
 && install -d -m 700 -o 65532 -g 65532 /image/data

FROM scratch
COPY --from=build /image/ /
USER 65532:65532
ENV PATH=/usr/bin PARLEY_DATA=/data PARLEY_LISTEN=:8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["parley", "health"]
ENTRYPOINT ["parley"]
CMD ["serve"]
