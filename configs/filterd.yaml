# filterd's configuration, usually /etc/filterd/filterd.yaml.
#
# Every value here is the default, and every key is optional. A list replaces
# the default list. Relative paths start from this file's directory.
#
# `filterd check` finds mistakes. A running daemon picks up changes by itself,
# except those marked "restart". The reference is docs/configuration.md.

# Log what every rule would do, without doing it. Start this way.
monitor: false

log:
  level: info                    # debug, info, warn or error
  format: json                   # or text (restart)

milter:
  listen: "127.0.0.1:8895"       # or unix:PATH; "" turns it off (restart)
  socket_mode: "0660"            # of a unix socket (restart)

proxy:
  listen: "127.0.0.1:3128"       # "" turns it off (restart)
  allow_clients: [127.0.0.0/8, "::1"]
  allow_destinations: []         # loopback and link-local origins are refused unless listed
  connect_ports: [443]           # where HTTPS may be tunnelled to, uninspected

admin:
  listen: "127.0.0.1:8896"       # /healthz, /readyz and /metrics (restart)

state_dir: /var/lib/filterd      # nothing is stored there, and it need not exist
models_dir: /etc/filterd/models  # NAME.model there overrides or adds the category NAME

# The built-in categories are in-confidence and adult. Name one here to tune it
# or turn it off, or add your own.
categories:
  # adult:
  #   enabled: true
  #   # Thresholds run from 0 to 1. The defaults come with the model, and
  #   # `filterd check` shows them.
  #   escalate_at: 0.2           # a light score below this is clean
  #   certain_at: 0.95           # from this it is flagged; between, the heavy stage decides
  #   unsure_at: 0.5             # a heavy score from this is unsure
  #   flag_at: 0.9               # and from this, flagged
  # project-x:
  #   phrases: [violet walrus protocol]
  #   patterns: ['\bPX-\d{4}\b'] # RE2, in single quotes

mail:
  internal_domains: []           # yours, with their subdomains; all others are external
  monitor: false
  timeout: 60s                   # to scan one message
  on_error: tempfail             # or accept, after an internal error or a timeout
  # Of the rules that fire, the strictest wins: reject, tempfail, hold, tag, accept.
  rules:
    - {category: in-confidence, recipients: external, action: hold}
    - {category: unscannable, recipients: external, action: hold}
    # - name: project-x-leak     # for the log
    #   category: project-x
    #   verdict: unsure          # fire on unsure as well as on flagged
    #   action: reject
    #   monitor: true            # only log what this rule would do
    #   senders: internal        # internal, external, domains or addresses
    #   except_senders: [legal@agency.example]
    #   users: [alice, bob]      # names that senders authenticated with
    #   except_users: [backup]
    #   recipients: external
    #   except_recipients: [partner.example]

web:
  allow_hosts: []                # passed unscanned, with their subdomains
  deny_hosts: []                 # blocked unfetched, with their subdomains
  monitor: false
  timeout: 30s                   # to scan one page
  on_error: block                # or allow, after an internal error or a timeout
  # Of the rules that fire, the strictest wins: block, log, allow.
  rules:
    - {category: adult, action: block}
    # - category: adult
    #   verdict: unsure
    #   action: block
    #   clients: [192.0.2.0/24]
    #   except_clients: [192.0.2.10]
    #   hosts: [example.org]
    #   except_hosts: [health.example.org]

# Whatever lies past a limit is unscannable, never clean.
limits:
  message_size: 100MiB           # keep it above Postfix's message_size_limit
  page_size: 32MiB               # as sent
  decoded_size: 128MiB           # after decompression
  depth: 40                      # of nested parts and attached messages
  parts: 5000                    # in one message

shutdown_timeout: 30s            # how long SIGTERM waits for the work in hand
