# Sourced by the other scripts, with $root set. `prepare EXTRAS` leaves a virtual environment in
# $venv that has the checkout installed with those extras. Once it exists, no process is started.

prepare() {
    venv=$root/.venv
    stamp=$venv/installed-${1:-core}
    if [ -f "$stamp" ] && [ ! "$root/pyproject.toml" -nt "$stamp" ] && [ -x "$venv/bin/python" ]; then
        read -r made_for <"$stamp"
        [ "$made_for" = "$root" ] && return
    fi
    for python in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -I "$root/scripts/install.py" "$root" "$stamp" "$1" </dev/null >&2 || exit 2
            return
        fi
    done
    echo "error: exactbeta needs Python 3.11 or later; set PYTHON to its path" >&2
    exit 2
}
