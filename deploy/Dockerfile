# From the repository's root: docker build -f deploy/Dockerfile -t pii-gateway .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/pii-gateway && /opt/pii-gateway/bin/pip install --no-cache-dir -c /source/requirements.lock /source

FROM python:3.12-slim
COPY --from=build /opt/pii-gateway /opt/pii-gateway
RUN useradd --uid 10001 --no-create-home gateway && install -d -o gateway -m 700 /data
USER 10001
ENV PATH=/opt/pii-gateway/bin:$PATH GATEWAY_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz', timeout=3)"]
ENTRYPOINT ["pii-gateway"]
CMD ["serve", "--host", "0.0.0.0"]
