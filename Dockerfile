ARG NODE_IMAGE=node:24-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# Packing builds, and picks the same files that an npm user gets.
RUN npm pack && tar -xzf flakeproof-*.tgz && cp package-lock.json package/
WORKDIR /src/package
# Prisma's command line and TypeScript are also optional peers, which --omit=dev alone would keep.
RUN npm pkg delete devDependencies && npm ci --omit=dev --ignore-scripts --legacy-peer-deps

FROM ${NODE_IMAGE}
COPY --from=build /src/package /opt/flakeproof
RUN ln -s /opt/flakeproof/dist/cli.js /usr/local/bin/flakeproof && install -d -o 1000 -g 1000 /data
# The image's "node" user, as a number so that Kubernetes can tell that it is not root.
USER 1000:1000
# A flakeproof.yaml in here is the config, unless FLAKEPROOF_CONFIG names another.
WORKDIR /data
VOLUME /data
ENV DATABASE_URL=file:/data/flakeproof.db PORT=3000
EXPOSE 3000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/api/v1/health`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["flakeproof"]
CMD ["serve", "--host", "0.0.0.0"]
