# shellcheck shell=bash
# Where the treebanks are. The caller sets ROOT.

# Exports STEMMA_DATA as an absolute path, since each module's tests run in its own folder.
export_data_folder() {
  export STEMMA_DATA=${STEMMA_DATA:-$(dirname "$ROOT")/shared/data}
  [[ $STEMMA_DATA == /* ]] || STEMMA_DATA=$PWD/$STEMMA_DATA
}
