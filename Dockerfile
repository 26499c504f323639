# The full image has the C compiler that mat-io needs.
FROM python:3.14 AS build
COPY . /source
RUN python -m venv /opt/attractory && /opt/attractory/bin/pip install --no-cache-dir "/source[vtk]"

FROM python:3.14-slim
COPY --from=build /opt/attractory /opt/attractory
RUN useradd --uid 10001 --create-home attractory && install -d -o attractory -m 700 /data

USER attractory
ENV PATH=/opt/attractory/bin:$PATH ATTRACTORY_HOME=/data NUMBA_CACHE_DIR=/data/compiled
EXPOSE 8000
ENTRYPOINT ["attractory"]
CMD ["serve", "--host", "0.0.0.0"]
