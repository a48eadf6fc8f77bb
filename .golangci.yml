version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions:
        - (*github.com/ceconv/ceconv/internal/validate.pass).report # it returns a finding to adjust
    # The layers of docs/architecture.md, from the bottom up. A rule refuses all
    # of this module but for the packages that it allows.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["${base-path}/model/**", "**/internal/base/**", "!$test"]
          deny: &module [{pkg: github.com/ceconv/ceconv, desc: "it lies in a higher layer; see docs/architecture.md"}]
          allow:
            - github.com/ceconv/ceconv/model
            - github.com/ceconv/ceconv/internal/base
        claude:
          list-mode: lax
          files: ["**/internal/claude/**", "**/internal/shell/**", "**/internal/hookdata/**", "**/internal/private/**", "**/internal/config/**", "!$test"]
          deny: *module
          allow:
            - github.com/ceconv/ceconv/model
            - github.com/ceconv/ceconv/internal/base
            - github.com/ceconv/ceconv/internal/claude
            - github.com/ceconv/ceconv/internal/shell
            - github.com/ceconv/ceconv/internal/hookdata
            - github.com/ceconv/ceconv/internal/private
            - github.com/ceconv/ceconv/internal/config
        parser:
          list-mode: lax
          files: ["${base-path}/parser/**", "!$test"]
          deny: *module
          allow:
            - github.com/ceconv/ceconv/model
            - github.com/ceconv/ceconv/internal/base
            - github.com/ceconv/ceconv/internal/claude
            - github.com/ceconv/ceconv/internal/shell
            - github.com/ceconv/ceconv/internal/hookdata
            - github.com/ceconv/ceconv/internal/private
            - github.com/ceconv/ceconv/internal/config
        emit-and-validate:
          list-mode: lax
          files: ["${base-path}/emit/*.go", "**/emit/rewrite/**", "**/emit/internal/**", "**/internal/validate/**", "!**/emit/internal/manual/**", "!$test"]
          deny: *module
          allow:
            - github.com/ceconv/ceconv/model
            - github.com/ceconv/ceconv/internal/base
            - github.com/ceconv/ceconv/internal/claude
            - github.com/ceconv/ceconv/internal/shell
            - github.com/ceconv/ceconv/internal/hookdata
            - github.com/ceconv/ceconv/internal/private
            - github.com/ceconv/ceconv/internal/config
            - github.com/ceconv/ceconv/parser
            - github.com/ceconv/ceconv/emit$
            - github.com/ceconv/ceconv/emit/rewrite
            - github.com/ceconv/ceconv/emit/internal
        hooks:
          list-mode: lax
          files: ["**/internal/hooks/**", "!$test"]
          deny: *module
          allow:
            - github.com/ceconv/ceconv/model
            - github.com/ceconv/ceconv/internal/base
            - github.com/ceconv/ceconv/internal/claude
            - github.com/ceconv/ceconv/internal/shell
            - github.com/ceconv/ceconv/internal/hookdata
            - github.com/ceconv/ceconv/internal/private
            - github.com/ceconv/ceconv/internal/config
            - github.com/ceconv/ceconv/parser
            - github.com/ceconv/ceconv/emit$
            - github.com/ceconv/ceconv/emit/rewrite
            - github.com/ceconv/ceconv/emit/internal
            - github.com/ceconv/ceconv/internal/validate
            - github.com/ceconv/ceconv/internal/hooks
        deploy:
          list-mode: lax
          files: ["**/internal/deploy/**", "!$test"]
          deny: *module
          allow:
            - github.com/ceconv/ceconv/model
            - github.com/ceconv/ceconv/internal/base
            - github.com/ceconv/ceconv/internal/claude
            - github.com/ceconv/ceconv/internal/shell
            - github.com/ceconv/ceconv/internal/hookdata
            - github.com/ceconv/ceconv/internal/private
            - github.com/ceconv/ceconv/internal/config
            - github.com/ceconv/ceconv/parser
            - github.com/ceconv/ceconv/emit$
            - github.com/ceconv/ceconv/emit/rewrite
            - github.com/ceconv/ceconv/emit/internal
            - github.com/ceconv/ceconv/internal/validate
            - github.com/ceconv/ceconv/internal/hooks
            - github.com/ceconv/ceconv/internal/deploy
        hosts:
          list-mode: lax
          files: ["${base-path}/emit/**", "!**/driver/**", "!$test"]
          deny:
            - {pkg: github.com/ceconv/ceconv$, desc: a host knows neither the list of hosts nor its callers}
            - {pkg: github.com/ceconv/ceconv/internal/cli, desc: a host knows neither the list of hosts nor its callers}
            - {pkg: github.com/ceconv/ceconv/internal/hosts, desc: a host knows neither the list of hosts nor its callers}
        library:
          list-mode: lax
          files: ["**/*.go", "!${base-path}/cmd/**", "!**/internal/dev/**", "!$test"]
          deny:
            - {pkg: github.com/ceconv/ceconv/internal/cli, desc: only cmd imports the command line}
        dev:
          list-mode: lax
          files: ["**/*.go", "!**/internal/dev/**", "!**/driver/**", "!**/emit/internal/manual/**", "!$test"]
          deny:
            - {pkg: github.com/ceconv/ceconv/internal/dev, desc: only tests import it}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
