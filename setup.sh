#!/usr/bin/env bash
# Installs akaike in .venv, then runs the examples (./setup.sh) or the tests (./setup.sh test [pytest flags]).
set -euo pipefail
cd "$(dirname "$0")"
export PATH="$PATH:/usr/sbin:/sbin"

goal=${1:-examples}
case $goal in
  examples) requirements=envs/requirements.txt ;;
  test) requirements=envs/requirements-dev.txt ;;
  *) echo "usage: ./setup.sh [examples | test [pytest flags]]" >&2 && exit 2 ;;
esac

has() { command -v "$1" >/dev/null; }

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; elif [[ -t 0 ]]; then sudo "$@"; else sudo -n "$@"; fi
}

apt_install() {
  as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@"
}

find_python() {
  for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo "$python" && return
  done
  echo "akaike needs Python 3.11 or later, and none is on the PATH." >&2
  return 1
}

install_pango() {
  if has apt-get; then apt_install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
  elif has dnf; then as_root dnf install -y pango
  elif has pacman; then as_root pacman -S --noconfirm pango
  elif has apk; then as_root apk add pango
  elif has brew; then brew install pango
  else return 1
  fi
}

if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
  python=$(find_python)
  # Debian and Ubuntu ship Python without the part that makes environments.
  "$python" -c 'import ensurepip' 2>/dev/null || apt_install "$python-venv"
  "$python" -m venv --clear .venv
fi

wanted=$(pwd && cat "$requirements" pyproject.toml | cksum)
if [[ $(cat ".venv/installed-$goal" 2>/dev/null) != "$wanted" ]]; then
  echo "Installing akaike and its libraries in .venv ..."
  .venv/bin/python -m pip install --quiet --requirement "$requirements"
  .venv/bin/python -m pip install --quiet --no-deps --editable .
  echo "$wanted" >".venv/installed-$goal"
fi
.venv/bin/python -m compileall -q src

if ! .venv/bin/python -c 'import weasyprint' >/dev/null 2>&1; then
  echo "Installing Pango, which the PDF reports need ..."
  install_pango || echo "Pango could not be installed, so reports will be written as HTML only." >&2
fi

export PATH="$PWD/.venv/bin:$PATH"
if [[ $goal == test ]]; then
  exec python -m pytest "${@:2}"
fi
akaike run config/config.yaml
printf '\nTo use the akaike command in this shell: source %q\n' "$PWD/.venv/bin/activate"
