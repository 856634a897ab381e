# frozen_string_literal: true

Gem::Specification.new do |gem|
  gem.name = "shoal"
  gem.version = "0.4.0"
  gem.summary = "The campaigns of shoal, through OACIS's classes"
  gem.authors = ["The shoal project"]
  gem.license = "MIT"
  gem.required_ruby_version = ">= 3.0"
  gem.files = Dir.glob("lib/**/*.rb", base: __dir__)
  gem.bindir = "exe"
  gem.executables = ["oacis_ruby"]
end
