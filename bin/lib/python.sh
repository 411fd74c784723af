# shellcheck shell=bash
# Python environments, kept in the user's cache under the checksum of their requirements.

install_venv() {
  has python3 || fail "$1 needs Python 3.11 or later, and python3 is not on the PATH."
  python3 -m venv --clear "$VENV"
  "$VENV/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
}

install_conda() {
  micromamba create --quiet --yes --prefix "$VENV" --file "$1"
}

install_once() {
  [[ ! -f $VENV/installed ]] || return 0
  say "installing $2 in $VENV"
  "$@"
  touch "$VENV/installed"
}

require_environment() {
  VENV=$CACHE/python-$(cksum <"$2" | cut -d ' ' -f 1)
  mkdir -p "$CACHE"
  locked "$VENV.lock" install_once "$@"
}

# require_venv REQUIREMENTS, require_conda ENVIRONMENT.yml: set VENV to an environment that has them.
require_venv() { require_environment install_venv "$1"; }
require_conda() { require_environment install_conda "$1"; }
