# From the repository's root:
#   docker build -f deploy/Dockerfile -t guard .
#   docker build -f deploy/Dockerfile -t guard-ray --target ray .
FROM python:3.11-slim AS build
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PATH=/opt/venv/bin:$PATH
WORKDIR /src
COPY constraints.txt .
RUN python -m venv /opt/venv && pip install --index-url "$TORCH_INDEX" --no-deps -c constraints.txt torch
COPY . .
RUN pip install -c constraints.txt ".[otel]" && rm -r /opt/venv/lib/python3.11/site-packages/torch/include

FROM build AS build-ray
RUN pip install -c constraints.txt ".[ray]"

FROM python:3.11-slim AS base
RUN useradd --uid 10001 --create-home guard && install -d -o guard -g guard /models /data
ENV PATH=/opt/venv/bin:$PATH HF_HOME=/models HF_HUB_DISABLE_TELEMETRY=1 PYTHONUNBUFFERED=1
WORKDIR /data

FROM base AS models
ARG HF_ENDPOINT=https://huggingface.co
COPY --from=build /opt/venv /opt/venv
COPY deploy/image.yaml /etc/guard/image.yaml
USER 10001
RUN guard download --config /etc/guard/image.yaml && chmod -R a+rX /models

FROM base AS ray
# KubeRay's probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -r /var/lib/apt/lists
# Before 1.4, KubeRay starts Ray from a login shell, in which Debian resets PATH.
RUN echo 'export PATH=/opt/venv/bin:$PATH' > /etc/profile.d/venv.sh
COPY --from=build-ray /opt/venv /opt/venv
COPY --from=models --chown=10001:10001 /models /models
ENV RAY_USAGE_STATS_ENABLED=0
USER 10001

FROM base AS proxy
COPY --from=build /opt/venv /opt/venv
COPY --from=models --chown=10001:10001 /models /models
USER 10001
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8080/readyz')"]
ENTRYPOINT ["guard"]
CMD ["serve", "--host", "0.0.0.0"]
