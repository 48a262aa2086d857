# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackclusteridentities.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackClusterIdentity
    plural: openstackclusteridentities
    shortNames:
    - osci
    singular: openstackclusteridentity
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.secretRef.namespace
      name: Namespace
      type: string
    - jsonPath: .spec.secretRef.name
      name: Secret
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: OpenStack credentials that several namespaces may use.
        properties:
          spec:
            description: Which Secret is shared, and with whom.
            properties:
              allowCloudProvider:
                description: True lets those namespaces use `cloudProvider`, which copies a cluster's entry to where they can read it.
                type: boolean
              namespaceSelector:
                description: The namespaces that may use it, by their labels. The default is every namespace.
                properties:
                  matchExpressions:
                    description: Other tests.
                    items:
                      description: A test of one label.
                      properties:
                        key:
                          description: The label.
                          type: string
                        operator:
                          description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                          type: string
                        values:
                          description: For `In` and `NotIn`.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must have these values.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              secretRef:
                description: The Secret, with the key `clouds.yaml` and optionally `cacert`.
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                required:
                - name
                - namespace
                type: object
            required:
            - secretRef
            type: object
        required:
        - spec
        title: OpenStackClusterIdentity
        type: object
    served: true
    storage: true
