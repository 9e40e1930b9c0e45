support = static_library(
  'support',
  '../reference/blur.c',
  '../reference/expressions.c',
  '../reference/iris.c',
  '../reference/isosurface.c',
  '../reference/label.c',
  '../reference/learned.c',
  '../reference/moments.c',
  '../reference/morphology.c',
  '../reference/objects.c',
  '../reference/parallel.c',
  '../reference/stencil.c',
  '../support/images.c',
  '../support/meshes.c',
  '../support/planes.c',
  '../support/suite.c',
  dependencies: test_dep,
)

listed_launches = declare_dependency(
  link_whole: static_library('launches', '../support/launches.c', dependencies: [test_dep, opencl]),
  link_args: '-Wl,--wrap=gi_launch',
)

stored_patch = meson.project_source_root() / 'lib/learned/patch.npy'
oclgrind = find_program('oclgrind', required: false)
common = ['GPUIMG_CACHE_DIR=']
# Strips are compiled as the program does it, so that PoCL's cache serves both. For tiles, PoCL would
# spend most of the run on trying to vectorise them.
compilation = {
  'strips': 'POCL_WORK_GROUP_SPECIALIZATION=0',
  'tiles': 'POCL_WORK_GROUP_METHOD=loops',
}

# These run kernels: in both shapes, and their small cases in a simulator that finds races and
# accesses out of bounds.
foreach name : [
  'bands',
  'blur',
  'denoise',
  'expressions',
  'harmonics',
  'iris',
  'isosurface',
  'kurtosis',
  'label',
  'landscape',
  'learned',
  'morphology',
  'morphology_volumes',
  'noise',
  'objects',
  'parallel',
  'project',
  'render',
  'solve_kernels',
  'solve_methods',
]
  suite = executable(
    name,
    name + '.c',
    c_args: name == 'learned' ? f'-DSTORED_PATCH="@stored_patch@"' : [],
    dependencies: [test_dep, listed_launches],
    link_with: support,
  )
  foreach shape : ['strips', 'tiles']
    environment = common + ['GPUIMG_KERNEL_SHAPE=' + shape, compilation[shape]]
    test(f'@name@ in @shape@', suite, env: environment, suite: 'unit', timeout: 1200)
    if oclgrind.found()
      test(
        f'@name@ in @shape@',
        find_program('simulate.sh'),
        args: suite,
        env: environment,
        suite: 'oclgrind',
        timeout: 1200,
      )
    endif
  endforeach
endforeach

foreach name : ['device', 'jobs', 'pipeline']
  suite = executable(name, name + '.c', dependencies: [test_dep, opencl], link_with: support)
  test(name, suite, env: common, suite: 'unit', timeout: 300)
endforeach
