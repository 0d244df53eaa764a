# A site's configuration. None is needed, and every key is optional: `man muster-config` has them
# all. Save it as /etc/muster/config.yaml, or as ~/.config/muster/config.yaml for one user.

scheduler:
  timeout: 30s

store:
  path: /shared/muster/store
  group: hpc-staff              # may read the history; without this, only its owner may

recordings:                     # of `muster record`; muster-record.service says how to make the folder
  path: /shared/muster/recordings
  keep: 90d

gpus:
  # Memory of one GPU, where a model comes in several sizes or muster does not know it.
  models:
    v100: 32G
  nodes:
    gpu[01-04]: 40G

prices:                         # adds a cost to the reports
  currency: EUR
  cpu_hour: 0.01
  gpu_hour: 0.50
  gpu_types:
    h100: 2.00
  changes:                      # the prices that are not named stay
    - {from: 2026-07-01, gpu_hour: 0.60}

budgets:                        # for `muster budget`, beside the scheduler's own
  vision: {gpu_hours: 60000, period: quarter}

submit:                         # defaults for `muster submit`
  partition: gpu
  time: 4h

staff: [otter]                  # see everything in the dashboard
pis:                            # see their own group, and may get its summary
  vision: [heron]

serve:                          # behind a proxy: see open-ondemand.conf
  title: Research Computing
  listen: unix:/run/muster/http.sock
  base_path: /muster
  hosts: [ondemand.example.edu]
  proxy:
    user: apache

# prometheus:                   # where Jobstats' exporters or dcgm-exporter report
#   url: https://prometheus.example.edu
#   token_file: /etc/muster/prometheus-token

waste:
  idle_after: 30m               # for `muster waste --now`
  rules:
    low-gpu-memory:
      thresholds:
        memory_threshold: 5

outreach:                       # nothing is sent without `muster outreach --send`
  sender: hpc@example.edu
  domain: example.edu           # USER@example.edu, for those not in a user list
  staff_address: hpc@example.edu  # gets `muster report summary --mail`
  cool_down_days: 14
  smtp:
    host: smtp.example.edu
    user: hpc
    password_file: /etc/muster/smtp-password
