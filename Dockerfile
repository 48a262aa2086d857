FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
# /manager is the command that CAPO's Deployment runs.
RUN cargo build --release --locked && mkdir /image && cp target/release/capo-rs /image && ln -s capo-rs /image/manager

# The base has glibc and the system's CA certificates, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /image/ /
USER 65532:65532
ENTRYPOINT ["/capo-rs"]
CMD ["manager"]
