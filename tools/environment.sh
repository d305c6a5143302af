# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # the scripts that source this one set and read its variables
# Installs what the build, the tests and the linters need. Sourced by ./dev, with $root set.
# Each install is named for a hash of its pins, so checkouts share it and a changed pin gets a new one.

case $(uname -sm) in
  "Linux x86_64") npm_processor=x64 ;;
  "Linux aarch64") npm_processor=arm64 ;;
  *)
    echo "Nearquery builds on Linux, for x86-64 or arm64, and this is $(uname -sm). On Windows, use WSL." \
      "On macOS, use the container image: see docs/installing.md." >&2
    exit 1
    ;;
esac

cache=${NEARQUERY_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/nearquery}
installer=(py-rattler==0.30.0 pyyaml==6.0.3)
duckdb_library=@duckdb/node-bindings-linux-$npm_processor@1.5.6-r.1
duckdb_header=duckdb@1.4.4 # the newest package with duckdb.h; the C API is stable
web_tools=(prettier@3.6 typescript@5.9)
browser_driver=playwright==1.65.2
azurite=azurite@3.37.0
spark_connector=com.google.cloud.spark:spark-3.5-bigquery:0.42.1
hadoop_connector=com.google.cloud.bigdataoss:gcs-connector:hadoop3-2.2.28:jar:shaded

digest() { cat "$@" | sha256sum | cut -c1-12; }

# install_once FOLDER COMMAND...: runs COMMAND FOLDER unless it has finished before.
install_once() {
  local folder=$1
  shift
  [[ -e $folder/.complete ]] && return
  mkdir -p "$cache"
  (
    flock 9
    [[ -e $folder/.complete ]] && exit
    echo "Installing $folder (once)" >&2
    rm -rf "$folder"
    "$@" "$folder" >&2
    touch "$folder/.complete"
  ) 9>"$folder.lock"
}

fetch_installer() {
  if ! python3 -c 'import pip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
    echo "./dev needs python3 on the PATH, 3.10 or later, with pip (on Debian and Ubuntu, the package python3-pip)."
    exit 1
  fi
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check "${installer[@]}" --target "$1"
}

create_conda_environment() {
  local tools
  tools=$cache/installer-$(digest <<<"${installer[*]}")
  install_once "$tools" fetch_installer
  PYTHONPATH=$tools python3 "$root/tools/conda_install.py" --downloads "$cache/conda" "$1" "$2"
}

# use_conda_environment NAME FILE: installs the environment and leaves its folder in $conda_prefix.
use_conda_environment() {
  conda_prefix=$cache/$1-$(digest "$2")
  install_once "$conda_prefix" create_conda_environment "$2"
}

fetch_duckdb() {
  mkdir -p "$1"
  cd "$1" || exit
  export npm_config_update_notifier=false
  tar -xzf "$(npm pack --loglevel=error "$duckdb_library")" --strip-components=1 package/libduckdb.so
  tar -xzf "$(npm pack --loglevel=error "$duckdb_header")" --strip-components=5 package/src/duckdb/src/include/duckdb.h
  rm ./*.tgz
}

fetch_duckdb_license() {
  mkdir -p "$1"
  cd "$1" || exit
  tar -xzf "$(npm pack --loglevel=error --no-update-notifier "$duckdb_library")" --strip-components=1 package/LICENSE
  rm ./*.tgz
}

use_duckdb_license() {
  install_once "$duckdb_dir-license" fetch_duckdb_license
  duckdb_license=$duckdb_dir-license/LICENSE
}

use_build_environment() {
  [[ -e $cache/build-$(digest "$root/environment.yml")/.complete ]] ||
    echo "The first run installs a compiler and libraries (400 MB to download), and a build then takes some minutes." \
      "If you interrupt it, the same command goes on from there." >&2
  use_conda_environment s2 "$root/tools/s2-environment.yml"
  s2_prefix=$conda_prefix
  use_conda_environment eigen "$root/tools/eigen-environment.yml"
  eigen_prefix=$conda_prefix
  use_conda_environment build "$root/environment.yml"
  build_prefix=$conda_prefix
  export PATH=$build_prefix/bin:$PATH
  duckdb_dir=$cache/duckdb-$(digest <<<"$duckdb_library $duckdb_header")
  install_once "$duckdb_dir" fetch_duckdb
  export CCACHE_DIR=${CCACHE_DIR:-$cache/ccache} CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime # for precompiled headers
}

create_python_environment() {
  "$build_prefix/bin/python" -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$root/tests/requirements.txt"
}

use_python_environment() {
  local folder
  folder=$cache/python-$(digest "$root/environment.yml" "$root/tests/requirements.txt")
  install_once "$folder" create_python_environment
  export PATH=$folder/bin:$PATH
}

use_lint_environment() {
  use_conda_environment lint "$root/tools/lint-environment.yml"
  export PATH=$PATH:$conda_prefix/bin
}

use_workflow_environment() {
  use_conda_environment workflow "$root/tools/workflow-environment.yml"
  export PATH=$PATH:$conda_prefix/bin
}

use_web_environment() {
  local folder
  folder=$cache/web-$(digest <<<"${web_tools[*]}")
  install_once "$folder" npm install --loglevel=error --no-audit --no-fund --no-update-notifier --no-save "${web_tools[@]}" --prefix
  export PATH=$PATH:$folder/node_modules/.bin
}

# The build and tsc find them through the link.
use_console_libraries() {
  local pins=$root/src/api/console/package.json folder
  folder=$cache/console-$(digest "$pins")
  install_once "$folder" install_node_packages "$pins"
  mkdir -p "$root/build"
  ln -sfn "$folder/node_modules" "$root/build/node_modules"
}

# Adds to the Python environment.
use_browser_driver() {
  local folder
  folder=$cache/browser-$(digest "$root/environment.yml" - <<<"$browser_driver")
  install_once "$folder" pip install --quiet --disable-pip-version-check "$browser_driver" --target
  export PYTHONPATH=$folder
}

# Clang, on the standard library of the build environment.
use_sanitizer_environment() {
  use_build_environment
  use_conda_environment sanitizer "$root/tools/sanitizer-environment.yml"
  local gcc=("$build_prefix"/lib/gcc/*/*/crtbegin.o) sysroot=("$build_prefix"/*/sysroot)
  compiler=$conda_prefix/bin/clang++
  compiler_flags="--no-default-config --gcc-install-dir=${gcc[0]%/*} --sysroot=${sysroot[0]} -idirafter $build_prefix/include"
  linker_flags="-L$build_prefix/lib -Wl,-rpath,$build_prefix/lib"
  export ASAN_SYMBOLIZER_PATH=$conda_prefix/bin/llvm-symbolizer UBSAN_OPTIONS=print_stacktrace=1
  export ASAN_OPTIONS=quarantine_size_mb=16 # so that the tests of bounded memory hold
}

# Puts MinIO and Azurite on the PATH.
use_blob_servers() {
  local folder
  use_conda_environment minio "$root/tools/minio-environment.yml"
  folder=$cache/azurite-$(digest <<<"$azurite")
  install_once "$folder" npm install --loglevel=error --no-audit --no-fund --no-update-notifier --no-save --ignore-scripts "$azurite" --prefix
  export PATH=$PATH:$conda_prefix/bin:$folder/node_modules/.bin
}

use_r_environment() {
  use_conda_environment r "$root/tools/r-environment.yml"
  export RSCRIPT=$conda_prefix/bin/Rscript
}

build_stand_ins() {
  GOTOOLCHAIN=local CGO_ENABLED=0 "$1/bin/go" -C "$root/tools/stand-ins" build -buildvcs=false -o "$2/google-stand-ins"
}

# Puts Google's in-memory Bigtable, Spanner and Pub/Sub on the PATH.
use_google_stand_ins() {
  local folder
  folder=$cache/stand-ins-$(digest "$root"/tools/stand-ins/*)
  [[ -e $folder/.complete ]] || use_conda_environment go "$root/examples/go/environment.yml"
  install_once "$folder" build_stand_ins "$conda_prefix"
  export PATH=$PATH:$folder
}

create_client_python() {
  "$build_prefix/bin/python" -m venv "$2"
  "$2/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$1"
}

install_node_packages() {
  mkdir -p "$2"
  cp "$1" "$2"
  npm install --prefix "$2" --loglevel=error --no-package-lock --no-audit --no-fund --no-update-notifier --ignore-scripts
}

fetch_spark_connectors() {
  local artifact
  for artifact in "$spark_connector" "$hadoop_connector"; do
    mvn --batch-mode --quiet dependency:copy -Dartifact="$artifact" -DoutputDirectory="$1" -Dmdep.stripVersion
  done
}

fetch_maven_dependencies() {
  mvn --batch-mode --quiet --file "$1" dependency:copy-dependencies -DoutputDirectory="$2"
}

# use_client_environment NAME: puts the tools of examples/NAME on the PATH, and fetches all that they need to run with
# no network. Java and Maven are the machine's own.
use_client_environment() {
  local example=$root/examples/$1 folder
  if [[ $1 == spark ]]; then
    folder=$cache/spark-connectors-$(digest <<<"$spark_connector $hadoop_connector")
    install_once "$folder" fetch_spark_connectors
    export SPARK_CONNECTORS=$folder/spark-3.5-bigquery.jar,$folder/gcs-connector-shaded.jar
  elif [[ $1 == r ]]; then
    use_r_environment
    export PATH=$conda_prefix/bin:$PATH
  fi
  if [[ -e $example/environment.yml ]]; then
    use_conda_environment "$1" "$example/environment.yml"
    export PATH=$conda_prefix/bin:$PATH CONDA_PREFIX=$conda_prefix
    [[ ! -e $example/go.mod ]] || GOTOOLCHAIN=local go -C "$example" mod download
  elif [[ -e $example/pom.xml ]]; then
    folder=$cache/client-$1-$(digest "$example/pom.xml")
    install_once "$folder" fetch_maven_dependencies "$example/pom.xml"
    export CLASSPATH="$folder/*"
  elif [[ -e $example/requirements.txt ]]; then
    folder=$cache/client-$1-$(digest "$root/environment.yml" "$example/requirements.txt")
    install_once "$folder" create_client_python "$example/requirements.txt"
    export PATH=$folder/bin:$PATH
  elif [[ -e $example/package.json ]]; then
    folder=$cache/client-$1-$(digest "$example/package.json")
    install_once "$folder" install_node_packages "$example/package.json"
    ln -sfn "$folder/node_modules" "$example/node_modules"
  fi
}
