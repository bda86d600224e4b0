# brew.rb FORMULA PREFIX installs and tests a formula with a stand-in for the part of Homebrew that
# it uses, and prints its service's settings. Any other call is an error.
require "digest"
require "fileutils"
require "json"
require "pathname"
require "tmpdir"
require "uri"

PREFIX = Pathname(ARGV.fetch(1))
STATED = {}

class Pathname
  def install(file)
    mkpath
    FileUtils.cp file, self
  end
end

module DevelopmentTools
  def self.clang_build_version = 1700
end

class Formula
  %i[desc url version sha256 license depends_on fails_with service test].each do |name|
    define_singleton_method(name) { |value = nil, &block| STATED[name] = value || block }
  end

  def version = STATED[:version]
  def prefix = PREFIX/"Cellar/gpuproc"/version
  def bin = prefix/"bin"
  def pkgshare = prefix/"share/gpuproc"
  def std_meson_args = ["--prefix=#{prefix}", "--libdir=lib", "--buildtype=release", "--wrap-mode=nofallback"]
  def system(*words) = super(*words, out: :err, exception: true)
  def shell_output(line) = `#{line}`.tap { raise "failed: #{line}" unless $?.success? }
  def assert_match(part, text) = text.include?(part) || raise("#{text} lacks #{part}")
  def assert_operator(left, name, right) = left.send(name, right) || raise("not #{left} #{name} #{right}")
end

class Service < Hash
  %i[run keep_alive process_type error_log_path].each do |name|
    define_method(name) { |value| self[name] = value }
  end

  def opt_bin = PREFIX/"opt/gpuproc/bin"
  def var = PREFIX/"var"
end

load ARGV.fetch(0)
formula = Gpuproc.new
tarball = URI.decode_www_form_component(STATED[:url].delete_prefix("file://"))
raise "the checksum is wrong" unless Digest::SHA256.file(tarball).hexdigest == STATED[:sha256]

Dir.mktmpdir do |folder|
  formula.system "tar", "-xf", tarball, "-C", folder, "--strip-components=1"
  Dir.chdir(folder) { formula.install }
end
(PREFIX/"opt").mkpath
(PREFIX/"opt/gpuproc").make_symlink formula.prefix
(PREFIX/"bin").mkpath
formula.bin.each_child { |program| (PREFIX/"bin"/program.basename).make_symlink program }

formula.instance_eval(&STATED[:test])
puts Service.new.tap { |service| service.instance_eval(&STATED[:service]) }.to_json
