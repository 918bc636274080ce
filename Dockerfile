FROM python:3.12-slim
WORKDIR /app
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY reputation reputation
COPY state state
COPY stream_app stream_app
RUN pip install --no-cache-dir --constraint constraints.txt . && useradd --create-home reputation
USER reputation
WORKDIR /home/reputation
ENV NUMBA_CACHE_DIR=/home/reputation/.numba
ENTRYPOINT ["reputation"]
