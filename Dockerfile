# See docs/install.md.
FROM debian:12 AS build
COPY . /shoal
RUN /shoal/run package

FROM debian:12-slim
RUN --mount=from=build,source=/shoal/dist,target=/packages \
    apt-get update \
    && apt-get install --yes --no-install-recommends /packages/shoal_*.deb ca-certificates openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home shoal \
    && install --directory --owner shoal /work
USER shoal
WORKDIR /work
CMD ["bash"]
