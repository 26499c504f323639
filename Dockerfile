FROM python:3.14-slim

COPY . /source
RUN pip install --no-cache-dir "/source[vtk]" \
    && rm -r /source \
    && useradd --uid 10001 --create-home attractory \
    && install -d -o attractory -m 700 /data

USER attractory
ENV ATTRACTORY_HOME=/data NUMBA_CACHE_DIR=/data/compiled
EXPOSE 8000
ENTRYPOINT ["attractory"]
CMD ["serve", "--host", "0.0.0.0"]
