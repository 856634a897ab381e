# frozen_string_literal: true

require "json"
require "pathname"
require "socket"

module Shoal
  # Each error carries shoal's own message.
  class Error < RuntimeError; end
  class InvalidInput < Error; end
  class NotFound < InvalidInput; end
  class NeedsConfirmation < InvalidInput; end

  # A hash with text for keys, which also answers to symbols.
  class Document < Hash
    def [](key) = super(text(key))
    def fetch(key, ...) = super(text(key), ...)
    def key?(key) = super(text(key))
    def dig(key, *rest) = super(text(key), *rest)
    def delete(key) = super(text(key))
    def values_at(*keys) = keys.map { |key| self[key] }
    def merge(*all, &block) = super(*all.map { |one| one.transform_keys { |key| text(key) } }, &block)
    def slice(*keys) = super(*keys.map { |key| text(key) })
    def except(*keys) = super(*keys.map { |key| text(key) })
    def with_indifferent_access = dup
    def symbolize_keys = to_h.transform_keys(&:to_sym)
    alias has_key? key?
    alias include? key?

    def []=(key, value)
      super(text(key), value)
    end

    def self.parse(json)
      JSON.parse(json.force_encoding("UTF-8").scrub, object_class: self, allow_nan: true)
    end

    private

    def text(key) = key.is_a?(Symbol) ? key.name : key
  end

  # Talks to `shoal pipe`, a child process that finds, starts and calls a workspace's owner. A message is a
  # line of JSON, followed by as many bytes as that announces. The child ends when its socket is closed.
  class Pipe
    ERRORS = { "InvalidInput" => InvalidInput, "NotFound" => NotFound,
               "NeedsConfirmation" => NeedsConfirmation }.freeze

    def initialize(arguments)
      @origin = origin
      @socket, far_end = UNIXSocket.pair
      @child = Process.detach(spawn(ENV.fetch("SHOAL_PROGRAM", "shoal"), "pipe", *arguments,
                                    in: far_end, out: File::NULL))
    rescue SystemCallError => e
      raise Error, "cannot start shoal (#{e.message}); put it on the PATH, or name it in $SHOAL_PROGRAM"
    ensure
      far_end&.close
    end

    # A forked process needs its own child, and runs must get the environment as it is now.
    def current? = !@socket.closed? && @child.alive? && @origin == origin

    def close = @socket.close

    # The reply, or the text of a table.
    def call(head)
      answer, data = exchange(JSON.generate(plain(head), allow_nan: true))
      error = answer["error"]
      raise ERRORS.fetch(error["type"], Error), error["message"] if error

      answer["reply"] || data.force_encoding("UTF-8")
    end

    private

    def origin = [Process.pid, ENV.to_h]

    def exchange(line)
      @socket.write(line, "\n")
      answer = Document.parse(@socket.readline)
      data = @socket.read(answer["bytes"])
      raise EOFError if data.nil? || data.size < answer["bytes"]

      whole = [answer, data]
    rescue EOFError, SystemCallError
      raise Error, "`shoal pipe` ended before it answered"
    ensure
      close unless whole # After Ctrl-C, the late reply would be taken for the next.
    end

    def plain(value)
      case value
      when nil, true, false, Integer, Float, String, Symbol then value
      when Hash then value.transform_values { |each| plain(each) }
      when Numeric then value.to_f
      when Record then value.id
      when Fields then plain(value.to_h)
      when Time then value.getutc.strftime("%FT%TZ")
      when Pathname then value.to_s
      when Enumerable then value.map { |each| plain(each) }
      else raise InvalidInput, "shoal cannot take a #{value.class}: #{value.inspect[0, 80]}"
      end
    end
  end
end
