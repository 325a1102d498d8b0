# The service's image for `lab run --stack docker`. The lab makes the build context: its own package,
# requirements.txt with the versions that it runs on, and workspace/ with `docker.service_files` of lab.toml.
ARG PYTHON_IMAGE=python:3.11.14-slim-bookworm
FROM ${PYTHON_IMAGE}
COPY requirements.txt /opt/lab/
RUN python -m pip install --no-cache-dir --disable-pip-version-check -r /opt/lab/requirements.txt
COPY lukre_lab /opt/lab/lukre_lab
COPY workspace /workspace
ENV PYTHONPATH=/opt/lab
WORKDIR /workspace
USER 65534
