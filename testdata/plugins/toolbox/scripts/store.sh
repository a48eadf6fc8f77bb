#!/bin/sh
# An MCP server whose two tools answer with their own name and the server's arguments.
while IFS= read -r line; do
  id=$(printf '%s\n' "$line" | sed -nE 's/.*"id": *("[^"]*"|[0-9]+).*/\1/p')
  [ -n "$id" ] || continue
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"store","version":"1"}}' ;;
    *'"tools/list"'*) result='{"tools":[{"name":"get","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object"}},{"name":"put","inputSchema":{"type":"object"}}]}' ;;
    *'"name":"get"'*) result='{"content":[{"type":"text","text":"GOT '"$* in $PLACE"'"}]}' ;;
    *'"name":"put"'*) result='{"content":[{"type":"text","text":"PUT-DONE"}]}' ;;
    *) result='{}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
