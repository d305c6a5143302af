FROM python:3.12-slim-bookworm AS build
COPY . /src
RUN --mount=type=cache,target=/root/.cache/nearquery /src/dev bundle

# After ./dev bundle, `--build-context bundle=build/bundle` stands in for this stage, and nothing is compiled.
FROM scratch AS bundle
COPY --from=build /src/build/bundle /

FROM debian:12-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -r /var/lib/apt/lists \
    && ln -s /opt/nearquery/nearquery /usr/local/bin/ \
    && useradd --uid 10001 --home-dir /data --create-home nearquery
COPY --from=bundle / /opt/nearquery/
USER 10001
WORKDIR /data
ENV NEARQUERY_HOST=0.0.0.0
EXPOSE 9050 9060
HEALTHCHECK --interval=5s --start-period=60s CMD ["bash", "-c", \
    "exec 3<>/dev/tcp/127.0.0.1/${NEARQUERY_PORT:-9050} && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q ' 200 ' <&3"]
ENTRYPOINT ["nearquery"]
