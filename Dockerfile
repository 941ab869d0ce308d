FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
# Each service reads all of its relocations as it starts. Packed, they take half a MiB less, and need glibc 2.36.
ENV RUSTFLAGS="-C link-arg=-Wl,-z,pack-relative-relocs"
RUN cargo build --release --locked -p tranche -p tranche-scheduler -p tranche-executor -p tranche-status

# It has a shell, since it is also the default image for deployer scripts.
FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/tranche /source/target/release/tranche-scheduler \
  /source/target/release/tranche-executor /source/target/release/tranche-status /usr/local/bin/
USER 65532:65532
CMD ["tranche", "--help"]
