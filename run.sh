#!/usr/bin/env bash
# Runs the command line in .venv, which it builds on first use. `./run.sh --help` lists the commands.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")
venv=$root/.venv

create_venv() {
    for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -m venv --clear "$venv" >&2
            return
        fi
    done
    echo "error: Python 3.11 or newer is needed, with its venv module; set PYTHON to name one" >&2
    exit 2
}

# install PART PIP_ARGUMENT...: installs a part once, and again when the pins change.
install() {
    local stamp=$venv/installed-$1 pins
    pins=$(cat "$root"/requirements*.txt | cksum)
    installed() { [[ -x $venv/bin/python && -f $stamp && $(<"$stamp") == "$pins" ]]; }
    installed || (
        flock 9 # jobs that start together share one install
        installed && exit
        echo "Installing the $1 packages into $venv. This happens once." >&2
        "$venv/bin/python" -m pip --version &>/dev/null || create_venv
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}" >&2
        echo "$pins" >"$stamp"
    ) 9>"$root/.venv.lock"
}

install core -r "$root/requirements.txt"
if nvidia-smi -L &>/dev/null; then
    install CUDA -r "$root/requirements.txt" 'tensorflow[and-cuda]'
fi

if [[ ${1-} == ray || ${*^^} == *RAY[_-]ADDRESS=* ]]; then
    install cluster -r "$root/requirements-cluster.txt"
fi

export PYTHONPATH=$root${PYTHONPATH:+:$PYTHONPATH}
if [[ ${1-} == test ]]; then
    install test -r "$root/requirements-dev.txt"
    cd "$root"
    exec "$venv/bin/python" -m pytest --numprocesses 2 --dist worksteal "${@:2}"
fi
[[ ${1-} != ray ]] || exec "$venv/bin/ray" "${@:2}"
A4C_COMMAND=$0 exec "$venv/bin/python" -P -m GA3C_A4C "$@"
