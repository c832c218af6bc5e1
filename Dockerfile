# An image for a Prefect work pool of containers; see docs/operations.md.
FROM python:3.11-slim

WORKDIR /tmp/source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
COPY tasks tasks
COPY flows flows
COPY deployments deployments
RUN pip install --no-cache-dir --constraint constraints.txt ".[cloud,dask]"

RUN useradd --create-home rankwalk
USER rankwalk
WORKDIR /home/rankwalk
ENV DO_NOT_TRACK=1

# No ENTRYPOINT: a worker gives its own command.
CMD ["rankwalk", "--help"]
