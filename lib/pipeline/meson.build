lib_sources += files('apply.c', 'data.c', 'pipeline.c', 'run.c', 'step.c', 'transfer.c')
