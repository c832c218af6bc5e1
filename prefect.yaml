# The deployments of one workspace, for teams that use `prefect deploy`; see docs/operations.md.
# It reads three variables: RANKWALK_WORKSPACE, RANKWALK_POOL and RANKWALK_IMAGE.
name: rankwalk

# The flow is part of the installed package, so there is no code to push or pull.
# Without a pull step, Prefect would send workers to the folder that this was deployed from.
build: null
push: null
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "."

definitions:
  pipeline: &pipeline
    entrypoint: rankwalk.flows.pipeline.run_pipeline
    work_pool:
      name: "{{ $RANKWALK_POOL }}"
      job_variables:
        image: "{{ $RANKWALK_IMAGE }}"

deployments:
  - <<: *pipeline
    name: nightly
    description: The consensus, the backtest and the rank tables, on a schedule.
    parameters:
      workspace: "{{ $RANKWALK_WORKSPACE }}"
      backtest: true
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC

  - <<: *pipeline
    name: on-submission
    description: The consensus, when the inbox changes.
    parameters:
      workspace: "{{ $RANKWALK_WORKSPACE }}"
      features: false
    triggers:
      - type: event
        expect: [rankwalk.inbox.changed]
        match:
          rankwalk.workspace: "{{ $RANKWALK_WORKSPACE }}"
