# What comes before each `sh` block of the manual. Any command that is not defined here fails.
set -euo pipefail
# A block's `~` is its own folder, and only the program sees the real one, where rustup lives.
tools=$PATH home=${HOME:-/} PATH=/nonexistent HOME=$PWD has_results=true

gatefold() {
    echo "+ gatefold $*" >&2
    case " $* " in
    *" --cluster "* | " serve "* | *" --via "* | *" --on board "* | *" --report "* | *" --route "* | *" --bitstream "* | *" --synth "* | " load "*)
        [[ $1 != exec ]] || has_results=false
        parse "$@"
        ;;
    " open "*) if $has_results; then execute "$@"; else parse "$@"; fi ;;
    # A simulator takes long to build, and other tests hold it to the CPU's results.
    *" --on sim "*) parse "$@" && execute "${@/#sim/cpu}" ;;
    *) execute "$@" ;;
    esac
}

execute() { PATH=$tools HOME=$home "$program" "$@" || exit; }

# With no files, no tools and no address, the program gets no further than its arguments. It must
# not call them wrong usage, which is status 2.
parse() {
    local status=0 empty
    empty=$(PATH=$tools mktemp -d -p "$HOME")
    (cd "$empty" && GATEFOLD_TOOLS=$empty "$program" "${@/#*:\/\/*/local}") || status=$?
    ((status < 2)) || exit "$status"
}

sudo() { [[ $1 == apt-get ]] || "$@"; }

cargo() {
    [[ $1 == run ]] || return 0
    until [[ $1 == -- ]]; do shift; done
    gatefold "${@:2}"
}

mkdir() { PATH=$tools command mkdir "$@"; }

# Other programs, and the checkout's scripts, are not this test's business.
for name in dask pip rustup vivado "$checkout"/{bench,scripts}/*; do
    [[ $name == */* && ! -x $name ]] || eval "${name#"$checkout"/}() { :; }"
done
