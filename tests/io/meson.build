fixtures = static_library(
  'fixtures',
  'damage.c',
  'fixtures.c',
  'volumes.c',
  dependencies: [test_dep, zlib],
)

io_suites = {
  'bmp': [],
  'convert': [],
  'cube': [],
  'decimal': [],
  'grid': [],
  'jpeg': [],
  'locale': [],
  'mesh': [],
  'npy': [],
  'nrrd': [],
  'output': [],
  'png': [libpng, zlib],
  'png_chunks': [zlib],
  'pnm': [],
  'round_trip': [],
  'stack': [],
}
if libjpeg.found()
  io_suites += {'libjpeg': [libjpeg]}
endif
if libtiff.found()
  io_suites += {'tiff': [libtiff]}
endif

foreach name, oracles : io_suites
  suite = executable(
    'io_' + name,
    f'test_@name@.c',
    dependencies: [test_dep, oracles],
    link_with: fixtures,
  )
  test(name, suite, suite: name == 'png' ? ['io', 'threads'] : 'io', timeout: 300)
endforeach

# For tests/cli/test_volume_files.py.
write_mesh = executable('write_mesh', 'write_mesh.c', dependencies: gpuimg_dep)

# For tests/cli/volumes.py.
convert_volume = executable('convert_volume', 'convert_volume.c', dependencies: gpuimg_dep)
