ARG BUILD_IMAGE=maven:3-eclipse-temurin-25
ARG RUNTIME_IMAGE=gcr.io/distroless/base-nossl-debian13

FROM ${RUNTIME_IMAGE} AS runtime

FROM ${BUILD_IMAGE} AS build
RUN command -v nft >/dev/null || \
    { apt-get -qq update && apt-get -qq install -y --no-install-recommends nftables >/dev/null; }
WORKDIR /src
COPY . .
# The image that this image's own `inject` names by default. Without it, that is drain-proxy:VERSION.
ARG SIDECAR_IMAGE
RUN mvn -B -q -pl tools,image -am -Dmaven.test.skip=true -Dassembly.skipAssembly \
    ${SIDECAR_IMAGE:+"-Dsidecar.image=$SIDECAR_IMAGE"} package
RUN image/assemble /opt/drain-proxy
COPY --from=runtime / /image
RUN image/lay-out /image /opt/drain-proxy

FROM scratch
LABEL org.opencontainers.image.title="drain-proxy" \
      org.opencontainers.image.description="Lets a pod finish its requests before its app is stopped" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /image /
ENV PATH=/usr/local/bin:/usr/bin:/bin MALLOC_ARENA_MAX=1
USER 65532:65532
EXPOSE 8000 9902
ENTRYPOINT ["drain-proxy"]
