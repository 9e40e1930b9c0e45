fs = import('fs')

# Text that several pages share is kept once, and goes where a page names it between @ signs.
shared_text = {
  'version': meson.project_version(),
  'morphology': fs.read('morphology.man').strip(),
  'solver': fs.read('solver.man').strip(),
  'picture': fs.read('picture.man').strip(),
}

command_pages = [
  'gpuimg',
  'gpuimg-blackhat',
  'gpuimg-blur',
  'gpuimg-calc',
  'gpuimg-close',
  'gpuimg-compile',
  'gpuimg-convert',
  'gpuimg-denoise',
  'gpuimg-devices',
  'gpuimg-dilate',
  'gpuimg-distance',
  'gpuimg-domaincolor',
  'gpuimg-erode',
  'gpuimg-fill',
  'gpuimg-gradient',
  'gpuimg-harmonics',
  'gpuimg-heat',
  'gpuimg-help',
  'gpuimg-iris-segment',
  'gpuimg-isosurface',
  'gpuimg-kurtosis',
  'gpuimg-label',
  'gpuimg-measure',
  'gpuimg-median',
  'gpuimg-open',
  'gpuimg-project',
  'gpuimg-pupil',
  'gpuimg-reconstruct',
  'gpuimg-serve',
  'gpuimg-solve',
  'gpuimg-stats',
  'gpuimg-threshold',
  'gpuimg-tophat',
  'gpuimg-watershed',
]

foreach page : command_pages
  install_man(
    configure_file(input: page + '.1.in', output: page + '.1', configuration: shared_text),
  )
endforeach

install_man(
  'libgpuimg.3',
  'gpuimg-octave.3',
  'gpuimg-formats.5',
  'gpuimg-expressions.7',
  'gpuimg-performance.7',
  'gpuimg-recipes.7',
  'gpuimg-viewer.7',
)
