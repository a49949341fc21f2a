# llama.cpp is compiled for the CPU that builds the image, so build it where it will run.
FROM python:3.11-bookworm AS build
COPY . /source
RUN python -m venv /opt/guildmate \
    && /opt/guildmate/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[postgres]"

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /data guildmate
COPY --from=build /opt/guildmate /opt/guildmate
# Inside a container the panel has to listen beyond loopback; publish its port to 127.0.0.1 only.
ENV PATH=/opt/guildmate/bin:$PATH GUILDMATE_DATA_DIR=/data/state GUILDMATE_PANEL_HOST=0.0.0.0
USER guildmate
WORKDIR /data
VOLUME /data
EXPOSE 3939
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:3939/healthz')"]
ENTRYPOINT ["guildmate"]
CMD ["serve"]
