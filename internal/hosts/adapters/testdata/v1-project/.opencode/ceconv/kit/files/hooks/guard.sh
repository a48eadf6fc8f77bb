#!/bin/sh
if grep -q stop-me; then echo "refused by $0" >&2; exit 2; fi
