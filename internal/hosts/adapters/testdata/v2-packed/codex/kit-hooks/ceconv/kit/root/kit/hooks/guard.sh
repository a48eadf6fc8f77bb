if grep -q 'file_path[^,]*secret'; then echo 'Not that file.' >&2; exit 2; fi
