FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked && hack/image-root target/release/capo-rs /image

# The base has glibc and the system's CA certificates, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /image/ /
USER 65532:65532
ENTRYPOINT ["/capo-rs"]
CMD ["manager"]
