FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/citesift \
    && /opt/citesift/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
COPY --from=build /opt/citesift /opt/citesift
RUN useradd --uid 10001 --create-home citesift && install -d -o citesift -m 700 /data
ENV PATH=/opt/citesift/bin:$PATH CITESIFT_DATA_DIR=/data PYTHONUNBUFFERED=1
USER citesift
VOLUME /data
EXPOSE 8000
CMD ["citesift", "serve", "--host", "0.0.0.0", "--port", "8000"]
